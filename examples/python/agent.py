"""A support agent that takes its tools from an MCP server, and answers each JSON line that it reads with one."""

import asyncio
import json
import os
import sys

from mcp import Client, MCPError
from openai import AsyncOpenAI

MODEL = os.environ.get("AGENT_MODEL", "gpt-4.1-mini")


async def use_tool(shop, call):
    """What the model is told about its call. A mistake goes back to it, like a refusal."""
    try:
        result = await shop.call_tool(call.function.name, json.loads(call.function.arguments))
        content = result.content[0].text
    except (MCPError, ValueError) as error:
        content = str(error)
    return {"role": "tool", "tool_call_id": call.id, "content": content}


async def answer(openai, shop, tools, history):
    """Lets the model call tools until it has something to say."""
    while True:
        completion = await openai.chat.completions.create(model=MODEL, messages=history, tools=tools)
        message = completion.choices[0].message
        history.append(message.model_dump(exclude_none=True))
        if not message.tool_calls:
            return message.content or ""
        history += await asyncio.gather(*(use_tool(shop, call) for call in message.tool_calls))


async def main():
    async with Client(os.environ["TRIALGATE_MCP_URL"]) as shop, AsyncOpenAI() as openai:
        tools = [
            {
                "type": "function",
                "function": {"name": tool.name, "description": tool.description, "parameters": tool.input_schema},
            }
            for tool in (await shop.list_tools()).tools
        ]
        history = [{"role": "system", "content": os.environ["AGENT_PROMPT"]}]
        while line := await asyncio.to_thread(sys.stdin.readline):
            # The first line may hold a conversation so far; each later one adds a message.
            messages = json.loads(line)["messages"]
            history += messages if len(history) == 1 else messages[-1:]
            print(json.dumps({"reply": await answer(openai, shop, tools, history)}), flush=True)


asyncio.run(main())
