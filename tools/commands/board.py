"""`board`."""

import click


@click.command()
def board() -> None:
    """x"""
