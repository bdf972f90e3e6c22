# The server, `pullgate serve`. See docs/server.md.

FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ENV CGO_ENABLED=0
RUN go run -trimpath ./tools/release -out /out
ARG VERSION
RUN go build -trimpath -ldflags "-s -w -X pullgate/internal/frontend/cli.version=${VERSION}" -o /out/pullgate ./cmd/pullgate

FROM debian:trixie-slim
# tini reaps the helpers that an interrupted git leaves behind.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 pullgate \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/pullgate --no-create-home --shell /usr/sbin/nologin pullgate \
    && install -d -o 10001 -g 10001 -m 0700 /var/lib/pullgate
COPY --from=build /out/pullgate /usr/local/bin/
COPY --from=build /src/LICENSE /out/THIRD-PARTY-NOTICES.txt /usr/share/doc/pullgate/

# By number, so that an orchestrator can tell that it is not root.
USER 10001:10001
# The SQLite database and the cache are both kept here.
ENV HOME=/var/lib/pullgate
WORKDIR /var/lib/pullgate
VOLUME /var/lib/pullgate
EXPOSE 8080
ENTRYPOINT ["tini", "--", "pullgate", "serve", "--listen", ":8080"]
