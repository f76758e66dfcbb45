import json
import signal
import subprocess
from http.client import HTTPConnection


def test_clients_that_come_together_wait_their_turn(example):
    command = ["millrace", "serve", example("split-rows"), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = json.loads(server.stdout.readline())["url"].split("/")[2]
            clients = [HTTPConnection(address, timeout=10) for _ in range(50)]
            # A stopped server accepts none, as when it is busy.
            server.send_signal(signal.SIGSTOP)
            for client in clients:
                client.request("GET", "/", headers={"Connection": "close"})
            server.send_signal(signal.SIGCONT)
            assert [client.getresponse().status for client in clients] == [200] * 50
        finally:
            server.kill()
