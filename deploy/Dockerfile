# From the project's root: docker build --file deploy/Dockerfile --tag storyline:0.1.0 .

# The full image has a compiler, for any library that has no wheel on this architecture.
FROM python:3.11-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/storyline \
 && /opt/storyline/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --create-home storyline \
 && install --directory --owner storyline --group storyline /data /backups
COPY --from=build /opt/storyline /opt/storyline
USER 10001:10001
WORKDIR /home/storyline
# numba uses a cache only if it can write there.
ENV PATH=/opt/storyline/bin:$PATH \
    NUMBA_CACHE_DIR=/home/storyline/numba \
    STORYLINE_DATA=/data \
    STORYLINE_HOST=0.0.0.0 \
    STORYLINE_PORT=8642 \
    STORYLINE_LOG_FORMAT=json
# Fills that cache. The demo has a folder of its own, and leaves /data empty.
RUN storyline demo --until-idle
EXPOSE 8642
ENTRYPOINT ["storyline"]
CMD ["run"]
