# A provider's conversion image. Build it in the provider's root, for each release,
# after `docker build -t convgen .` in convgen's.
FROM convgen
COPY package/crds /crds
