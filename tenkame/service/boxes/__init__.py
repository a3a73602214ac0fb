"""Table boxes: other PCs that report to the dashboard over MQTT."""
