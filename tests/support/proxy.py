"""A proxy on loopback that speaks HTTP and SOCKS5 on one port, as Clash's does. To it, every host is 127.0.0.1."""

import base64
import os
import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


def forget_proxies(monkeypatch):
    for name in [each for each in os.environ if each.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@contextmanager
def proxying(sign_in=""):
    """`sign_in` is the USER:PASSWORD that it demands. The hosts that it was asked for are kept in `asked`."""
    with ThreadingTCPServer(("127.0.0.1", 0), _Handler) as server:
        server.daemon_threads, server.sign_in, server.asked = True, sign_in.encode(), []
        server.place = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(StreamRequestHandler):
    rbufsize = 0  # what follows the greeting is relayed from the socket

    def handle(self):
        with suppress(ConnectionError):
            first = self.rfile.read(1)
            self._socks() if first == b"\5" else self._http(first + self.rfile.readline())

    def _counted(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def _socks(self):
        method = b"\2" if self.server.sign_in else b"\0"
        if method not in self._counted():
            return self.wfile.write(b"\5\xff")
        self.wfile.write(b"\5" + method)
        if self.server.sign_in:
            self.rfile.read(1)
            if self._counted() + b":" + self._counted() != self.server.sign_in:
                return self.wfile.write(b"\1\1")
            self.wfile.write(b"\1\0")
        is_name = self.rfile.read(4)[3] == 3
        host = self._counted().decode() if is_name else socket.inet_ntoa(self.rfile.read(4))
        return self._relay(host, int.from_bytes(self.rfile.read(2)), answer=b"\5\0\0\1" + bytes(6))

    def _http(self, line):
        method, target, version = line.decode().split()
        headers = list(iter(self.rfile.readline, b"\r\n"))
        if self.server.sign_in and not any(base64.b64encode(self.server.sign_in) in each for each in headers):
            return self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
        if method == "CONNECT":
            url = urlsplit(f"//{target}")
            return self._relay(url.hostname, url.port, answer=b"HTTP/1.1 200 OK\r\n\r\n")
        url = urlsplit(target)
        start = f"{method} {url._replace(scheme='', netloc='', path=url.path or '/').geturl()} {version}\r\n".encode()
        kept = [each for each in headers if not each.lower().startswith(b"proxy-")]
        if not any(each.lower().startswith(b"upgrade:") for each in kept):  # only this one request is rewritten
            kept = [each for each in kept if not each.lower().startswith(b"connection:")] + [b"Connection: close\r\n"]
        return self._relay(url.hostname, url.port, onward=b"".join([start, *kept, b"\r\n"]))

    def _relay(self, host, port, *, answer=b"", onward=b""):
        self.server.asked.append(host)
        with socket.create_connection(("127.0.0.1", port)) as far:
            far.sendall(onward)
            self.wfile.write(answer)
            other = {far: self.connection, self.connection: far}
            while block := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(block)
