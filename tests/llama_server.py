"""A real llama.cpp server with native tool calls, in a child process. As a program, it takes a GGUF file."""

import subprocess
import sys
from contextlib import contextmanager

# The SmolLM templates can't show a past call, and llama.cpp reads calls only in a form that its template can show.
TEMPLATE = """{% if tools %}<|im_start|>system
You may call these functions.
{% for tool in tools %}{{ tool | tojson }}
{% endfor %}Write each call like this:
<tool_call>
{"name": <name>, "arguments": <object>}
</tool_call><|im_end|>
{% endif %}{% for m in messages %}{% if m.role == "tool" %}<|im_start|>user
<tool_response>
{{ m.content }}
</tool_response><|im_end|>
{% else %}<|im_start|>{{ m.role }}
{{ m.content or "" }}{% for call in m.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endif %}{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""


@contextmanager
def llama_server(weights):
    command = [sys.executable, __file__, str(weights)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line for line in server.stdout if line.startswith("http")).strip() + "/v1"
        finally:
            server.kill()


if __name__ == "__main__":
    from abacist.models.local.binding import start_server

    options = {"model.path": sys.argv[1], "port": 0, "n_ctx": 4096, "use_jinja": True, "chat_template": TEMPLATE}
    threads = {"cpuparams.n_threads": 1, "cpuparams_batch.n_threads": 1}
    running = start_server(options | threads | {"verbosity": 1, "ui": False, "cors_origins": "localhost"})
    print(f"\n{running.listening_address}", flush=True)
    sys.stdin.read()
