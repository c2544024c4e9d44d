{{- define "clockwork.labels" -}}
app.kubernetes.io/name: clockwork
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "clockwork.secret" -}}
{{ .Values.existingSecret | default .Release.Name }}
{{- end }}
