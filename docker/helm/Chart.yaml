apiVersion: v2
name: clockwork
description: A fleet of Clockwork nodes on an existing PostgreSQL
version: 0.1.0
appVersion: "0.1.0"
