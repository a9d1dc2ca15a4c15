# From the repository's root:
#   docker build -f deploy/Dockerfile -t decloak:0.1.0 .
#   docker build -f deploy/Dockerfile -t decloak:0.1.0-cuda --build-arg TORCH=cu132 .
# torch's CUDA wheels bring their own libraries, so both images share a base. The host supplies the driver,
# which GKE mounts in /usr/local/nvidia.

FROM python:3.11-slim AS build
ARG TORCH=cpu
RUN pip install --no-cache-dir "uv>=0.9,<1"
COPY . /source
RUN uv venv /opt/decloak \
    && uv pip install --no-cache --compile-bytecode --python /opt/decloak --torch-backend "${TORCH}" "/source[registry]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home decloak && install -d -o decloak -g decloak /cache
COPY --from=build /opt/decloak /opt/decloak
ENV PATH=/opt/decloak/bin:$PATH \
    XDG_CACHE_HOME=/cache \
    XDG_STATE_HOME=/cache/state \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    DECLOAK_HEALTH_HOST=0.0.0.0 \
    DECLOAK_HEALTH_PORT=9464
USER 10001
WORKDIR /home/decloak
EXPOSE 8000 9464
ENTRYPOINT ["decloak"]
CMD ["run"]
