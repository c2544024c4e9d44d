# Built from docker/Dockerfile. The default is clockwork at the chart's version.
image: ""

# Either give these, or name a Secret of your own with the same keys. `store` and `token` are required.
store: "" # postgresql://USER:PASSWORD@HOST/DATABASE
token: ""
readToken: ""
tokens: [] # further ones, each {name, token, access, worlds}; in a Secret, as JSON
existingSecret: ""

# Further flags of `clockwork serve`.
arguments: []
# Set it if pods have IPv6 addresses.
ipv6: false

# A node starts a worker for each CPU of the limit, and refuses requests beyond 80% of the memory.
resources:
  requests: { cpu: "2", memory: 1Gi }
  limits: { cpu: "2", memory: 1Gi }

# The target leaves room for the worlds of a node that dies or is replaced.
autoscaling:
  enabled: true
  minReplicas: 3
  maxReplicas: 20
  cpuPercent: 50
# Without autoscaling.
replicas: 3

# How long a node may take to move its worlds away.
drainSeconds: 120
