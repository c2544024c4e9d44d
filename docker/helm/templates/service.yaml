apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "clockwork.labels" . | nindent 4 }}
spec:
  selector: {{- include "clockwork.labels" . | nindent 4 }}
  ports:
    - { name: rpc, port: 7700, targetPort: rpc }
    - { name: http, port: 7780, targetPort: http }
