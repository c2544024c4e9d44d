apiVersion: v2
name: clockwork
description: A fleet of Clockwork nodes on an existing PostgreSQL
version: 0.2.0
appVersion: "0.2.0"
