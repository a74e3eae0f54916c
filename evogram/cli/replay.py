"""`evogram replay`"""

import argparse

from evogram import __version__
from evogram.cli.options import add_run_options, natural, run_options
from evogram.cli.output import conclude, note, show
from evogram.evolve.settings import PLUGINS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_id", help="the run's id in MLflow")
    parser.add_argument("--oracle", metavar="COMMAND", help="the oracle, if the run had one")
    for name in PLUGINS:
        parser.add_argument(f"--{name}", metavar="MODULE:NAME", help="the plug-in, if it had one")
    parser.add_argument("--workers", type=natural, metavar="N", help="cores to use (default: all)")
    add_run_options(parser)


def main(args: argparse.Namespace) -> int:
    from evogram.experiments.replay import replay

    plugins = {name: getattr(args, name) for name in PLUGINS if getattr(args, name)}
    with run_options(args) as options:
        repeated = replay(
            args.run_id, oracle=args.oracle, workers=args.workers, **plugins, **options
        )
    show(str(repeated.model))
    status = conclude(repeated.receipt, args.runs)
    if repeated.same is not None:
        note(
            f"The result {'is the same as' if repeated.same else 'DIFFERS from'} the recorded one."
        )
    if repeated.same is False and repeated.version != __version__:
        note(f"That is because evogram {repeated.version} made it, and this is {__version__}.")
    return status or int(repeated.same is False)
