"""The subcommands of common tools that cannot be undone or that leave the machine.

A line is `programs: pattern; pattern`. A pattern's words are regular expressions for the
subcommands in order, with options skipped. `...` skips operands, `+x` needs an argument x
anywhere, `!x` rules one out, and `always` matches any call.
"""

from functools import cache

from agentix.gates.guard.model import Decision, Rule

_REMOVES = "(.*[-:])?(delete|destroy|remove|rm|purge|terminate)(-.*)?"
_CATALOGUE = {
    "unhooks": """
        pre-commit prek lefthook husky: uninstall
        pre-commit prek: install +-f|--overwrite
        pip pipx conda poetry brew: uninstall|remove +agentix
        uv: remove +agentix; pip|tool uninstall +agentix
    """,
    "deletes": f"""
        terraform tofu terragrunt: destroy; run-all destroy; state rm|push; workspace delete
        terraform tofu: force-unlock; apply +-destroy
        pulumi: destroy|down; stack rm; state delete
        cdk cdktf sam serverless sls sst vagrant copilot: destroy|delete|remove
        kubectl oc: delete|drain; replace +--force; scale +--replicas=0
        helm: uninstall|delete|del|rollback
        kind minikube eksctl kops k3d argocd flux velero nomad: ... delete|uninstall
        docker podman: system|volume prune|reset; volume rm|remove; stack|service rm
        docker podman: image prune +-a.*|-fa|--all; container prune
        docker podman: ... rm|rmi +-f|--force +.*[$].* !run|exec
        docker podman: compose down +-v|--volumes
        docker-compose podman-compose: down +-v|--volumes
        aws: s3 rm|rb|mv; s3 sync +--delete
        aws: [a-z0-9-]+ (batch-)?(delete|terminate|purge|deregister)-.*
        aws: kms schedule-key-deletion
        gcloud az: ... {_REMOVES} !config|extension|components
        doctl oci hcloud linode-cli scw ibmcloud openstack: ... {_REMOVES}
        gsutil bq mc s3cmd rclone: rm|rb|del|delete|purge|sync; rsync +-d
        heroku fly flyctl railway vercel netlify wrangler firebase supabase: ... {_REMOVES}
        heroku: pg:reset
        gh glab: repo|release|secret|variable|issue|gist|ssh-key delete|archive
        gh glab: api +(-X|--method=)?DELETE
        vault consul etcdctl: ... delete|destroy|del
        kafka-topics kafka-topics.sh: +--delete
    """,
    "deploys": """
        terraform tofu terragrunt: apply; run-all apply
        pulumi: up|update
        cdk cdktf sam serverless sls sst copilot eb kamal: deploy|publish
        firebase fly flyctl wrangler: ... deploy|publish
        netlify amplify supabase dokku: ... deploy|publish
        railway: up
        vercel: +--prod; deploy|promote|rollback
        kubectl oc: apply|replace|patch|set|scale; rollout restart|undo
        helm: install|upgrade
        gcloud az: ... deploy|up
        aws: cloudformation deploy|update-stack|create-stack; lambda update-function-code
        aws: ecs update-service; s3 sync|cp [^:]+ s3://.*
        docker: stack deploy
        ansible-playbook: !--list-.*
        cap: ... deploy
        gh: workflow run .*(deploy|release|publish).*
    """,
    "publishes": """
        npm pnpm yarn bun lerna changeset: publish|unpublish|deprecate; npm publish
        cargo: publish|yank
        uv poetry hatch flit pdm rye maturin deno jsr vsce ovsx: publish
        twine: upload
        setup.py: ... upload
        gem: push|yank
        docker podman helm: push; image|compose push; build|buildx +--push
        dotnet: nuget push|delete
        nuget: push
        pod: trunk push
        dart flutter: pub publish
        mix: hex.publish
        goreleaser: release !--snapshot
        semantic-release release-it gh-pages: always
        mkdocs: gh-deploy
        gh glab: release create|upload; gist create; pr|mr merge; repo edit +--visibility.*
    """,
    "wipes": """
        dropdb dropuser: always
        mysqladmin: drop
        pg_restore: +--clean|-c
        mongorestore: +--drop
        prisma: migrate reset; db push +--force-reset|--accept-data-loss
        manage.py django-admin django: flush|reset_db; migrate ... zero
        alembic: downgrade base
        flask: db downgrade base
        artisan: migrate:(fresh|reset|refresh)|db:wipe
        supabase: db reset
        flyway: clean
        liquibase: drop-?[aA]ll
        typeorm: schema:drop
        sequelize sequelize-cli: db:drop|db:migrate:undo:all
        knex: migrate:rollback +--all
        mix: ecto.(drop|reset)
        diesel sqlx: database reset|drop
        dotnet: ef database drop
    """,
    "system": """
        mkfs mke2fs mkswap wipefs blkdiscard lvremove vgremove: always
        fdisk sfdisk sgdisk parted: !-l|--list|print
        diskutil: erase.*
        zfs zpool: destroy
        shutdown reboot halt poweroff userdel deluser: always
        systemctl: stop|disable|mask|poweroff|reboot|halt !--user
        crontab: +-r
        apt apt-get dnf yum: remove|purge|autoremove
        iptables ip6tables: +-F|--flush
        ufw: disable|reset
        kill: .+ -1
        killall5: always
    """,
    "reveals": """
        gh: auth token
        security: find-(generic|internet)-password +-w|-g; dump-keychain
        gpg: +--export-secret-(sub)?keys
        aws: secretsmanager get-secret-value; configure export-credentials
        kubectl oc: get secrets?(/.*)? +(-o=?|--output=)?(ya?ml|json.*)
    """,
}
RISKS = {
    "unhooks": (Decision.DENY, Rule.GATES, "unhooks the gates"),
    "deletes": (Decision.ASK, Rule.INFRASTRUCTURE, "deletes resources that git cannot bring back"),
    "deploys": (Decision.ASK, Rule.PUBLISH, "changes a running system"),
    "publishes": (Decision.ASK, Rule.PUBLISH, "changes what is published"),
    "wipes": (Decision.ASK, Rule.DATABASE, "throws a database's data away"),
    "system": (Decision.ASK, Rule.SYSTEM, "changes the whole machine"),
    "reveals": (Decision.ASK, Rule.SECRET, "prints a secret"),
}

# A project's own tasks and scripts are known only by their names.
TASK_RUNNERS = frozenset(
    "make just task npm pnpm yarn bun rake rails mvn mvnw gradle gradlew invoke fab".split()
)
_REHEARSED = r"(?!.*(?:test|check|lint|dry|local|preview|build|notes|plan|diff|status|docs?\b))"
TASKS = {
    "deploys": rf"(?i){_REHEARSED}deploy(?:[-_:].*)?",
    "publishes": rf"(?i){_REHEARSED}(?:publish(?:[-_:].*)?|release|release:perform)",
    "wipes": r"db[-_:](?:drop|reset|purge|wipe|schema:load|migrate:reset)(?::all)?"
    r"|(?:drop|reset|wipe)[-_:](?:db|database)",
    "deletes": rf"(?i){_REHEARSED}(?:destroy|teardown)(?:[-_:].*)?",
}


def patterns_for(program: str) -> list[tuple[str, str]]:
    """Each with the name of its risk."""
    return _by_program().get("mkfs" if program.startswith("mkfs.") else program, [])


@cache
def _by_program() -> dict[str, list[tuple[str, str]]]:
    found: dict[str, list[tuple[str, str]]] = {}
    for risk, lines in _CATALOGUE.items():
        for line in lines.strip().splitlines():
            programs, _, patterns = line.partition(": ")
            entries = [(risk, "" if each == "always" else each) for each in patterns.split("; ")]
            for program in programs.split():
                found.setdefault(program, []).extend(entries)
    return found
