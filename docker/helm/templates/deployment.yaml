apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "clockwork.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "clockwork.labels" . | nindent 6 }}
  # A new node is ready to take worlds before an old one gives its own away.
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    metadata:
      labels: {{- include "clockwork.labels" . | nindent 8 }}
      annotations:
        # New secrets replace the nodes.
        checksum/secret: {{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum }}
    spec:
      terminationGracePeriodSeconds: {{ .Values.drainSeconds }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "clockwork.labels" . | nindent 14 }}
      containers:
        - name: clockwork
          image: {{ .Values.image | default (print "clockwork:" .Chart.AppVersion) | quote }}
          command: [clockwork, serve]
          args:
            {{- $any := ternary "[::]" "0.0.0.0" .Values.ipv6 }}
            - --listen={{ $any }}:7700
            - --http={{ $any }}:7780
            - --advertise={{ ternary "[$(POD_IP)]" "$(POD_IP)" .Values.ipv6 }}
            - --http-host={{ .Release.Name }}
            - --token-file=/etc/clockwork/tokens
            - --log-format=json
            {{- range .Values.arguments }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
            {{- range $name, $key := dict "STORE" "store" "TOKEN" "token" "READ_TOKEN" "readToken" }}
            - name: CLOCKWORK_{{ $name }}
              valueFrom:
                secretKeyRef: { name: {{ include "clockwork.secret" $ }}, key: {{ $key }} }
            {{- end }}
          ports:
            - { name: rpc, containerPort: 7700 }
            - { name: http, containerPort: 7780 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 120
          # It passes while the database is away, which no restart would mend.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: tokens, mountPath: /etc/clockwork, readOnly: true }
      volumes:
        - name: tokens
          secret:
            secretName: {{ include "clockwork.secret" . }}
            items: [{ key: tokens, path: tokens }]
