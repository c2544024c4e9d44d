{{- if not .Values.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "clockwork.labels" . | nindent 4 }}
stringData:
  store: {{ required "set store to the URL of a PostgreSQL database" .Values.store | quote }}
  token: {{ required "set token to a secret" .Values.token | quote }}
  readToken: {{ .Values.readToken | quote }}
  tokens: {{ toJson .Values.tokens | quote }}
{{- end }}
