# Any Debian 12 image will do.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
# The packages get a layer of their own, which outlasts changes to the code.
COPY dev ./
RUN ./dev install
COPY . .
RUN CMAKE_FLAGS=-DTOKSERVE_BUILD_TESTS=OFF ./dev build tokserve && strip build/tokserve

FROM ${BASE}
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      ca-certificates libcurl4 libicu72 libpcre2-8-0 libsimdjson14 libspdlog1.10 libzstd1 zlib1g \
      >/dev/null \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /var/log/apt /var/log/dpkg.log \
 && useradd --uid 10001 --user-group --no-create-home --no-log-init --shell /usr/sbin/nologin tokserve \
 && install -d -o tokserve -g tokserve /var/cache/tokserve
COPY --from=build /src/build/tokserve /usr/local/bin/
COPY demo /usr/share/tokserve/demo
COPY LICENSE /usr/share/doc/tokserve/

ENV TOKSERVE_HOST=0.0.0.0 TOKSERVE_CACHE_DIR=/var/cache/tokserve
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
VOLUME /var/cache/tokserve
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["tokserve", "healthcheck"]
ENTRYPOINT ["tokserve"]
CMD ["serve"]
