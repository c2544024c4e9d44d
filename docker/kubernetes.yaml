# A game server with Clockwork as its sidecar. Replace both images, and make the tokens first:
#   kubectl create secret generic clockwork \
#     --from-literal=token=$(openssl rand -hex 16) --from-literal=read-token=$(openssl rand -hex 16)
apiVersion: apps/v1
kind: Deployment
metadata:
  name: game-server
spec:
  replicas: 1
  selector:
    matchLabels:
      app: game-server
  template:
    metadata:
      labels:
        app: game-server
    spec:
      securityContext:
        fsGroup: 10001
      # An init container that always restarts is a sidecar (Kubernetes 1.29 and later): it is ready
      # before the game starts, and stops after it.
      initContainers:
        - name: clockwork
          image: clockwork:0.2.0
          restartPolicy: Always
          # Only this pod reaches the protocol's port. Probes and Prometheus reach the other.
          args: ["--listen", "127.0.0.1:7700"]
          env:
            - name: CLOCKWORK_TOKEN
              valueFrom:
                secretKeyRef: { name: clockwork, key: token }
            - name: CLOCKWORK_READ_TOKEN
              valueFrom:
                secretKeyRef: { name: clockwork, key: read-token }
          ports:
            - { name: http, containerPort: 7780 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          # It starts a worker for each CPU of the limit, and refuses requests beyond 80% of the memory.
          resources:
            requests: { cpu: "2", memory: 512Mi }
            limits: { cpu: "2", memory: 512Mi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: clockwork-data, mountPath: /data }
      containers:
        - name: game
          image: your-game-server:latest
          env:
            - name: CLOCKWORK_TOKEN
              valueFrom:
                secretKeyRef: { name: clockwork, key: token }
      volumes:
        # It outlives a crash of the sidecar, and goes with the match.
        - name: clockwork-data
          emptyDir: {}
