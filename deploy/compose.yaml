# docs/guide/hosting.md has the steps.
name: dawnpost
services:
  dawnpost:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    init: true
    stop_grace_period: 15s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    tmpfs: [/tmp]
    volumes: ["desk:/desk"]
volumes:
  desk:
