"""Secrets that can be told by their shape."""

from typing import NamedTuple


class Shape(NamedTuple):
    """Looked for only on lines with a keyword. Group 1, if the pattern has one, is the secret."""

    name: str
    keywords: str  # Lower case, separated by spaces.
    pattern: str  # RE2, so matching takes linear time.


SHAPES = (
    Shape("aws-key", "akia asia abia acca", r"\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b"),
    Shape("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", r"gh[pousr]_[A-Za-z0-9]{30,}"),
    Shape("github-token", "github_pat_", r"github_pat_\w{40,}"),
    Shape("gitlab-token", "glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w.-]{20,}"),
    Shape("anthropic-key", "sk-ant-", r"sk-ant-[\w-]{20,}"),
    Shape("openrouter-key", "sk-or-", r"sk-or-v\d-\w{32,}"),
    Shape("openai-key", "sk-", r"\bsk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})"),
    Shape("google-key", "aiza", r"AIza[\w-]{35,}"),
    Shape("google-oauth", "gocspx- ya29.", r"(?:GOCSPX-|ya29\.)[\w.-]{20,}"),
    Shape("azure-secret", "8q~ 7q~", r"[\w~.]{3}[78]Q~[\w~.-]{31,34}"),
    Shape("azure-key", "accountkey=", r"AccountKey=([A-Za-z0-9+/=]{40,})"),
    Shape("signed-url", "sig= signature=", r"(?i)[?&](?:sig|x-\w+-signature)=([\w%+/=-]{24,})"),
    Shape("slack-token", "xox xapp-", r"(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{16,}"),
    Shape("slack-webhook", "hooks.slack.com", r"hooks\.slack\.com/\w+/([\w/+-]{20,})"),
    Shape("discord-webhook", "/api/webhooks/", r"discord\w*\.com/api/webhooks/\d+/([\w-]{40,})"),
    Shape("telegram-token", ":aa", r"\d{8,10}:AA[\w-]{32,}"),
    Shape("stripe-key", "k_live_ k_test_", r"\b[sr]k_(?:live|test)_[A-Za-z0-9]{16,}"),
    Shape("stripe-webhook", "whsec_", r"whsec_[A-Za-z0-9+/=]{24,}"),
    Shape("square-token", "sq0atp- sq0csp-", r"sq0(?:atp|csp)-[\w-]{22,}"),
    Shape("shopify-token", "shpat_ shpca_ shppa_ shpss_", r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}"),
    Shape("braintree-token", "access_token$", r"access_token\$\w+\$\w{16}\$[a-f0-9]{32}"),
    Shape("twilio-key", " ".join(f"sk{c}" for c in "0123456789abcdef"), r"\bSK[a-f0-9]{32}\b"),
    Shape("sendgrid-key", "sg.", r"\bSG\.[\w-]{20,}\.[\w-]{20,}"),
    Shape("mailgun-key", "key-", r"\bkey-[a-f0-9]{32}\b"),
    Shape("mailchimp-key", "-us1 -us2 -us3 -us4 -us5 -us6 -us7", r"\b[a-f0-9]{32}-us\d{1,2}\b"),
    Shape("brevo-key", "xkeysib-", r"xkeysib-[\w-]{60,}"),
    Shape("npm-token", "npm_", r"\bnpm_[A-Za-z0-9]{36,}"),
    Shape("pypi-token", "pypi-ag", r"pypi-Ag[\w-]{50,}"),
    Shape("rubygems-key", "rubygems_", r"rubygems_[a-f0-9]{48}"),
    Shape("docker-token", "dckr_", r"dckr_[po]at_[\w-]{20,}"),
    Shape("huggingface-token", "hf_", r"\bhf_[A-Za-z0-9]{30,}"),
    Shape("groq-key", "gsk_", r"\bgsk_[A-Za-z0-9]{40,}"),
    Shape("xai-key", "xai-", r"\bxai-[A-Za-z0-9]{60,}"),
    Shape("perplexity-key", "pplx-", r"pplx-[A-Za-z0-9]{40,}"),
    Shape("replicate-token", "r8_", r"\br8_[A-Za-z0-9]{36,}"),
    Shape("digitalocean-token", "_v1_", r"\bdo[opr]_v1_[a-f0-9]{64}"),
    Shape("heroku-key", "hrku-", r"HRKU-[\w-]{30,}"),
    Shape("netlify-token", "nfp_", r"\bnfp_[A-Za-z0-9]{36,}"),
    Shape("fly-token", "fo1_ fm2_", r"\b(?:fo1|fm2)_[\w+/=-]{40,}"),
    Shape("supabase-key", "sbp_ sb_secret_", r"\b(?:sbp_[a-f0-9]{40}|sb_secret_[\w-]{20,})"),
    Shape("planetscale-token", "pscale_", r"pscale_(?:tkn|pw|oauth)_[\w.=-]{32,}"),
    Shape("databricks-token", "dapi", r"\bdapi[a-f0-9]{32}"),
    Shape("vault-token", "hvs. hvb.", r"\bhv[sb]\.[\w-]{24,}"),
    Shape("terraform-token", ".atlasv1.", r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}"),
    Shape("pulumi-token", "pul-", r"\bpul-[a-f0-9]{40}"),
    Shape("doppler-token", "dp.pt. dp.st. dp.sa.", r"\bdp\.(?:pt|st|sa)\.[\w.-]{40,}"),
    Shape("1password-token", "ops_eyj", r"ops_eyJ[\w+/=-]{40,}"),
    Shape("age-key", "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    Shape("tailscale-key", "tskey-", r"tskey-[a-z]+-[\w-]{20,}"),
    Shape("grafana-token", "glsa_ glc_", r"\bgl(?:sa|c)_[\w+/=]{32,}"),
    Shape("sentry-token", "sntrys_ sntryu_", r"sntry[su]_[\w+/=]{40,}"),
    Shape("newrelic-key", "nrak-", r"NRAK-[A-Z0-9]{27}"),
    Shape("atlassian-token", "atatt3", r"ATATT3[\w=-]{60,}"),
    Shape("linear-key", "lin_api_", r"lin_api_[A-Za-z0-9]{40}"),
    Shape("notion-token", "ntn_", r"\bntn_[A-Za-z0-9]{40,}"),
    Shape("postman-key", "pmak-", r"PMAK-[a-f0-9]{24}-[a-f0-9]{34}"),
    Shape("figma-token", "figd_", r"figd_[\w-]{40,}"),
    Shape("jwt", "eyj", r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
)

# Found by where they stand, so a placeholder in the same place is left alone.
PLACES = (
    Shape("url-password", "://", r"://[^\s/:@\"']*:([^\s/\"']+)@"),
    # With a slash in it. After a port's digits, a slash starts the path instead.
    Shape("url-password", "://", r"://[\w.-]*:(\d*[A-Za-z+][^\s@\"']*/[^\s@\"']*)@[\w.-]"),
    Shape(
        "auth-header",
        "authorization",
        r"(?i)authorization\\?[\"']?\]?[ \t]*[:=][ \t]*\\?[\"']?"
        r"(?:bearer|basic|token|digest|negotiate|bot|apikey) +([^\s\"'\\]+)",
    ),
    Shape("auth-header", "authorization", r"(?i)authorization: *([\w+/=-]*\d[\w+/=-]{11,})"),
    Shape("auth-header", "bearer", r"(?i)\bbearer +([\w.~+/=-]*\d[\w.~+/=-]{7,}|[\w.~+/=-]{24,})"),
    Shape("cookie", "cookie:", r"(?i)\bcookie: *[\w.-]+=([^\r\n\"']{8,})"),
    Shape(
        "password", "curl", r"\bcurl\b[^|;&\n]{0,500}? (?:-u ?|--user[ =])[\"']?[^\s:]+:([^\s\"']+)"
    ),
    Shape(
        "password", "mysql mariadb", r"\b(?:mysql\w*|mariadb)\b[^|;&\n]{0,300}? -p[\"']?([^\s\"']+)"
    ),
    Shape(
        "password",
        "sshpass redis-cli login",
        r"\b(?:sshpass -p|redis-cli\b[^|;&\n]{0,200}? -a|docker login\b[^|;&\n]{0,200}? -p)"
        r" ?[\"']?([^\s\"']+)",
    ),
    Shape(
        "password",
        "auth=( basicauth(",
        r"""(?:auth=|BasicAuth)\( *[^\s,()]+, *b?["']([^"'\n]+)["']""",
    ),
    Shape(
        "password",
        "--password-stdin --with-token",
        r"""\becho +(?:-n +)?["']?([^\s"'|]+)["']? *\|[^|;&\n]{0,200}?"""
        r"--(?:password-stdin|with-token)",
    ),
    Shape("password", "password identified", r"(?i)\b(?:with password|identified by) +'([^'\n]+)'"),
)
