"""HolmesGPT's loop with the one function that the other agents have. Each line of input lists runs to make at once.

Each run has a thread, as in HolmesGPT's server. It stores nothing, so a crash loses its runs.
"""

import json
import logging
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote, urlparse

from holmes.core.llm import DefaultLLM
from holmes.core.tool_calling_llm import ToolCallingLLM
from holmes.core.tools import (
    StructuredToolResult,
    StructuredToolResultStatus,
    Tool,
    ToolParameter,
    Toolset,
    ToolsetStatusEnum,
)
from holmes.core.tools_utils.tool_executor import ToolExecutor
from pg8000.native import Connection

logging.disable(logging.WARNING)
url = urlparse(os.environ["DATABASE_URL"])
database = Connection(url.username, url.hostname, url.path[1:], url.port, unquote(url.password), ssl_context=False)
database_lock = threading.Lock()


class ReadNote(Tool):
    def _invoke(self, params, context):
        with database_lock:
            [[value]] = database.run("select value from notes where object = :object and key = :key", **params)
        return StructuredToolResult(status=StructuredToolResultStatus.SUCCESS, data=value, params=params)

    def get_parameterized_one_liner(self, params):
        return self.name


read_note = ReadNote(
    name="get-object-ai-data",
    description="Read a note kept on an object.",
    parameters={"object": ToolParameter(), "key": ToolParameter()},
)
toolset = Toolset(name="notes", description="Notes", enabled=True, tools=[read_note])
toolset.status = ToolsetStatusEnum.ENABLED
tools = ToolExecutor([toolset])
model = DefaultLLM("openai/instant", api_key="unused", api_base=os.environ["MODEL_URL"])


def run_agent(_run_id):
    messages = [{"role": "system", "content": "You are an operations assistant."}, {"role": "user", "content": "Go."}]
    ToolCallingLLM(tools, 1000, model, None).call(messages)


for line in sys.stdin:
    run_ids = json.loads(line)
    with ThreadPoolExecutor(len(run_ids)) as threads:
        list(threads.map(run_agent, run_ids))
    print("true", flush=True)
