# Two services, as a provider's examples show them.
apiVersion: compute.demo.convgen.dev/v1alpha1
kind: Service
metadata:
  name: shop
spec:
  forProvider:
    # close to the customers
    zone: north
    replicas: 3 # one for each rack
    disk:
      size: 20
      type: "ssd"
---
apiVersion: compute.demo.convgen.dev/v1alpha1
kind: Service
metadata:
  name: reports
spec:
  forProvider:
    replicas: 1
  initProvider:
    image: reports:2
    zone: south # cheaper
