"""`python -m somscope_app.openapi` prints the schema that the page's types are made from."""

import json

from somscope_app.api.app import Api
from somscope_app.config import Config

if __name__ == "__main__":
    print(json.dumps(Api(Config()).openapi(), indent=1))
