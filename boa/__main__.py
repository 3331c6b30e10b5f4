"""The entry point. It imports nothing before it is ready for Ctrl-C."""


def main() -> None:
    try:
        from boa.cli.interrupts import ending_quietly

        with ending_quietly():
            from boa.cli.main import main as run_command

            run_command()
    except KeyboardInterrupt:
        from boa.cli.status import INTERRUPTED

        raise SystemExit(INTERRUPTED) from None


if __name__ == "__main__":
    main()
