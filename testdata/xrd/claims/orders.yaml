apiVersion: platform.example.org/v1
kind: Database
metadata: {name: orders, namespace: default}
spec:
  size: 20
---
apiVersion: platform.example.org/v1
kind: App
metadata: {name: orders, namespace: default}
spec:
  image: orders:1
