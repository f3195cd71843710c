"""`python -m mtpipe mt-NAME ...` runs a command with this interpreter, whatever PATH holds."""

import importlib
import importlib.util
import sys

from mtpipe.usage import recorded

name = sys.argv[1] if len(sys.argv) > 1 else ""
module = "mtpipe.cli." + name.removeprefix("mt-").replace("-", "_").replace("import", "import_")
if not name.startswith("mt-") or importlib.util.find_spec(module) is None:
    sys.exit("usage: python -m mtpipe mt-COMMAND [ARGUMENT]...")
main = importlib.import_module(module).main
verb = [word for word in sys.argv[2:3] if word in getattr(main, "commands", ())]
command = main.commands[verb[0]] if verb else main
with recorded(" ".join([name, *verb]), command.memory_remedy()):
    main(sys.argv[2:], prog_name=name)
