"""``rocclr cache``."""

import click

from rocclr_py.cli import text


@click.group("cache", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Show or clear the cache of compiled kernels."""
    if context.invoked_subcommand is None:
        context.invoke(info)


@command.command()
def info() -> None:
    """Show where the cache is, and how much it holds."""
    from rocclr_py.compiler import cache

    usage = cache.usage()
    click.echo(f"{cache.directory()}: {usage.entries} entries, {text.size(usage.bytes)}")


@command.command("dir")
def directory() -> None:
    """Print the cache's folder."""
    from rocclr_py.compiler import cache

    click.echo(cache.directory())


@command.command()
def clear() -> None:
    """Delete every entry. Kernels are compiled again when they are next used."""
    from rocclr_py.compiler import cache

    usage = cache.clear()
    click.echo(f"Removed {usage.entries} entries, {text.size(usage.bytes)}.")
