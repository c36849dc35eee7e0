"""Does what `holmes ask` does, with only the toolset in a given file, and writes the answer to another.

The command turns on every built-in toolset that it can. Those reach this machine's shell and the internet.
"""

import sys
from pathlib import Path

from holmes.config import Config
from holmes.core.prompt import build_initial_ask_messages
from holmes.core.tools import PrerequisiteCacheMode, ToolsetTag
from holmes.plugins.toolsets import load_builtin_toolsets

url, toolset_file, answer_file, question = sys.argv[1:]
config = Config(
    model="openai/relay",
    api_base=url,
    api_key="unused",
    toolsets={toolset.name: {"enabled": False} for toolset in load_builtin_toolsets()},
    custom_toolsets=[Path(toolset_file)],
)
ai = config.create_toolcalling_llm(
    toolset_tag_filter=[ToolsetTag.CORE, ToolsetTag.CLI],
    enable_all_toolsets_possible=False,
    prerequisite_cache=PrerequisiteCacheMode.DISABLED,
)
messages = build_initial_ask_messages(question, None, ai.tool_executor, None, None)
Path(answer_file).write_text(ai.call(messages).result or "")
