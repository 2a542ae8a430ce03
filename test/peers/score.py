"""Scores a JSON list of cases from standard input with DeepEval and Ragas. An exception is reported as "throws"."""

import asyncio
import json
import os
import sys

# Before the imports, which read them: no telemetry, update check, tracing or settings file.
os.environ.update(
    DEEPEVAL_TELEMETRY_OPT_OUT="1",
    DEEPEVAL_UPDATE_WARNING_OPT_IN="0",
    DEEPEVAL_DISABLE_DOTENV="1",
    DEEPEVAL_DISABLE_LEGACY_KEYFILE="1",
    DEEPEVAL_FILE_SYSTEM="READ_ONLY",
    ERROR_REPORTING="0",
    RAGAS_DO_NOT_TRACK="true",
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
    HF_HUB_DISABLE_TELEMETRY="1",
)
os.environ.pop("CONFIDENT_API_KEY", None)


def refuse_connections(event, _arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        raise OSError("The peers may not use the network.")


sys.addaudithook(refuse_connections)
answers, sys.stdout = sys.stdout, sys.stderr

from deepeval import test_case as deepeval_cases
from deepeval.metrics import ToolCorrectnessMetric
from deepeval.models import DeepEvalBaseLLM
from ragas import messages as ragas_messages
from ragas.metrics.collections import ToolCallAccuracy, ToolCallF1


class NoModel(DeepEvalBaseLLM):
    """The metric wants a model, but asks it nothing unless it is given the available tools."""

    def load_model(self):
        return None

    def get_model_name(self):
        return "none"

    def generate(self, *_):
        raise NotImplementedError

    a_generate = generate


def deepeval(made, calls, compare=("INPUT_PARAMETERS",), verdict=False, **options):
    def convert(some):
        return [
            deepeval_cases.ToolCall(name=call["name"], input_parameters=call.get("args"), output=call.get("result"))
            for call in some
        ]

    fields = [deepeval_cases.ToolCallParams[name] for name in compare]
    metric = ToolCorrectnessMetric(model=NoModel(), async_mode=False, evaluation_params=fields, **options)
    case = deepeval_cases.LLMTestCase(input="Go.", tools_called=convert(made), expected_tools=convert(calls))
    score = metric.measure(case, _show_indicator=False)
    return metric.is_successful() if verdict else score


def ragas(metric_type):
    def convert(some):
        return [ragas_messages.ToolCall(name=call["name"], args=call.get("args", {})) for call in some]

    def score(made, calls, **options):
        conversation = [
            ragas_messages.HumanMessage(content="Go."),
            ragas_messages.AIMessage(content="", tool_calls=convert(made)),
        ]
        return asyncio.run(metric_type(**options).ascore(conversation, convert(calls))).value

    return score


PEERS = {"deepeval": deepeval, "ragas accuracy": ragas(ToolCallAccuracy), "ragas f1": ragas(ToolCallF1)}


def answer(case):
    try:
        return PEERS[case["peer"]](case["made"], case["calls"], **case.get("options", {}))
    except Exception as error:
        return f"throws {type(error).__name__}"


json.dump([answer(case) for case in json.load(sys.stdin.buffer)], answers)
