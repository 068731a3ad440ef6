"""A loopback stand-in for Community Cloud: it frames the app under /~/+/, and strips cookies."""

import contextlib
import re
import socket
import socketserver
import threading

PREFIX = b"/~/+"
FRAME = b"""<body style="margin:0">
<iframe src="%s" allow="clipboard-write" style="border:0;width:100vw;height:99vh"></iframe>"""


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.target = f"http://127.0.0.1:{self.server_address[1]}", None

    def lead_to(self, server):
        self.target = ("127.0.0.1", int(server.url.rpartition(":")[2]))

    @contextlib.contextmanager
    def running(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        yield self
        self.shutdown()
        self.server_close()


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError, ValueError):
            method, path, version = self.rfile.readline().split()
            lines = iter(self.rfile.readline, b"\r\n")
            headers = [line for _, line in zip(range(100), lines, strict=False)]
            if path.startswith(PREFIX):
                self.forward(b" ".join([method, path.removeprefix(PREFIX), version]), headers)
            else:
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n")
                self.wfile.write(FRAME % (PREFIX + path))

    def forward(self, request, headers):
        def passed(line):
            if line.lower().startswith(b"cookie:"):  # but for the one that uploads need
                return b"".join(
                    b"Cookie: %s\r\n" % each
                    for each in re.findall(rb"_streamlit_xsrf=[^;\s]*", line)
                )
            return b"Connection: close\r\n" if b"keep-alive" in line.lower() else line

        with socket.create_connection(self.server.target) as app:

            def onward():
                with contextlib.suppress(OSError, ValueError):
                    while data := self.rfile.read1(65_536):
                        app.sendall(data)
                    app.shutdown(socket.SHUT_WR)

            app.sendall(b"".join([request, b"\r\n", *map(passed, headers), b"\r\n"]))
            threading.Thread(target=onward, daemon=True).start()
            while data := app.recv(65_536):
                self.wfile.write(data)
            self.request.shutdown(socket.SHUT_RDWR)
