def init(repo, *hosts, options=()):
    """The command, with no download and no service."""
    repo.configure()
    return repo.ask("init", "--no-model", *(f"--host={host}" for host in hosts), *options)


def tree(repo):
    """Every folder and file but the state and git's index, which any git command may refresh."""
    paths = (p for p in repo.root.rglob("*") if repo.state not in (p, *p.parents))
    return {path: path.is_file() and path.read_bytes() for path in paths if path.name != "index"}
