"""A checker: all values differ, in any order."""

import json
import sys

for line in sys.stdin:
    question = json.loads(line)
    values = list(question["assignment"].values())
    print(json.dumps({"id": question["id"], "answer": len(set(values)) == len(values)}), flush=True)
