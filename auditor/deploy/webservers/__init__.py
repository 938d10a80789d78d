"""The config of nginx, Caddy, HAProxy and Apache."""
