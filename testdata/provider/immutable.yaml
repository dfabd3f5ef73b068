Service.compute.demo.convgen.dev: [disk.type, image, zone]
Service.compute.demo.m.convgen.dev: [disk.type, image, zone]
