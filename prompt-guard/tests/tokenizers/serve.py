"""Serves one Hugging Face tokenizer over standard input and output, a line of JSON each way.

The first line out maps each added token's id to its text. After it, each string in gives its token ids.
"""

import json
import sys

from tokenizers import Tokenizer


def main(model: str) -> None:
    tokenizer = Tokenizer.from_pretrained(model).compile()
    print(json.dumps({token_id: token.content for token_id, token in tokenizer.added_tokens.items()}), flush=True)
    for line in sys.stdin.buffer:
        encoding = tokenizer.encode(json.loads(line), add_special_tokens=False, padding=None, truncation=None)
        print(json.dumps(encoding.ids), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
