"""A finder that makes the requests listed on its input, and prints the responses."""

import http.client
import json
import os
import socket
import sys
import threading
from urllib.parse import urlsplit

base = urlsplit(os.environ["PROBE_BASE_URL"])


def ask(request):
    if "raw" in request:
        peer = socket.create_connection((base.hostname, base.port))
        peer.sendall(request["raw"].encode())
        peer.shutdown(socket.SHUT_WR)
        response = http.client.HTTPResponse(peer)
        response.begin()
    else:
        connection = http.client.HTTPConnection(base.hostname, base.port)
        body = json.dumps(request["body"]).encode() if "body" in request else None
        if request.get("chunked"):
            body = iter([body[:10], body[10:]])
        method = request.get("method", "POST")
        connection.request(method, base.path + request["path"], body, request.get("headers", {}))
        response = connection.getresponse()
    try:
        request["response"] = {"status": response.status, "body": response.read().decode(), "is_whole": True}
    except http.client.IncompleteRead as error:
        request["response"] = {"status": response.status, "body": error.partial.decode(), "is_whole": False}


requests = json.load(sys.stdin)
threads = [threading.Thread(target=ask, args=[request]) for request in requests]
for request, thread in zip(requests, threads):
    thread.start()
    if not request.get("at_once"):
        thread.join()
for thread in threads:
    thread.join()
json.dump([request["response"] for request in requests], sys.stdout)
