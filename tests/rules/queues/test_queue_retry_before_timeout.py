import pytest

from tests.support.queues import horizon, job, php_class, queue_app, queue_findings, run_queue, workers

RULE = "queue-retry-before-timeout"
SLOW = {
    "config/queue.php": """<?php return ['connections' => [
        'slow' => ['driver' => 'database', 'queue' => 'default', 'retry_after' => 660],
        'bare' => ['driver' => 'redis', 'queue' => 'default'],
    ]];"""
}
SENDS = {"app/Shop.php": "<?php function sell() { App\\Jobs\\Export::dispatch(); }"}
LONG = job("public $timeout = 600;")
TWO = workers("queue:work")


@pytest.fixture
def found(audit):
    return lambda files, *variables, **parts: queue_findings(audit, RULE, SLOW | files, *variables, **parts)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("queue:work", []),
        ("queue:work --timeout=89", []),
        ("queue:work --timeout=90", [("warning", "--timeout=90")]),
        ("queue:listen redis --timeout=0", [("warning", "--timeout=0")]),
        ("queue:work slow --timeout=600", []),
        ("queue:work slow --timeout=700", [("warning", "'retry_after' => 660")]),
        ("queue:work bare", [("warning", "'driver' => 'redis'")]),
        ("queue:work sqs --timeout=600", []),
        ("queue:work $CONNECTION --timeout=600", []),
        ("queue:work --timeout=$LIMIT", []),
    ],
)
def test_workers(found, command, expected):
    assert found(workers(command)) == expected


@pytest.mark.parametrize(
    ("commands", "table", "is_reported"),
    [
        (("queue:work", "queue:work long"), "jobs", False),
        (("queue:work", "queue:work long"), "other_jobs", True),
        (("queue:work --queue=default,exports", "queue:work long"), "jobs", True),
    ],
)
def test_the_connection_of_the_worker_that_takes_a_job_counts(found, commands, table, is_reported):
    long = f"['driver' => 'database', 'table' => '{table}', 'queue' => 'exports', 'retry_after' => 660]"
    files = job("public $timeout = 600; public $queue = 'exports';") | workers(*commands)

    assert (
        bool(found(files | {"config/queue.php": f"<?php return ['connections' => ['long' => {long}]];"})) is is_reported
    )


@pytest.mark.parametrize(
    ("environment", "is_reported"),
    [("[DB_QUEUE_RETRY_AFTER=700]", False), ("{DB_QUEUE_RETRY_AFTER: 700}", False), ("[OTHER=700]", True)],
)
def test_a_worker_may_have_a_retry_after_of_its_own(found, environment, is_reported):
    worker = f"command: php artisan queue:work --timeout=600, scale: 2, environment: {environment}"

    assert bool(found({"compose.yaml": f"services:\n  worker: {{{worker}}}\n"})) is is_reported


def test_a_lone_worker_leaves_a_note(found):
    one, other = "queue:work --timeout=300", "queue:work --queue=mail"

    assert found(workers(one, other, processes=1)) == [("note", "--timeout=300")]
    assert found(workers(one, processes=1) | {"start.sh": "php artisan queue:work"}) == [("note", "--timeout=300")]
    assert found(workers(one, f"{other},default", processes=1)) == [("warning", "--timeout=300")]


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({"Procfile": "worker: php artisan queue:work redis --timeout 300\n"}, "warning"),
        ({"compose.yaml": "services:\n  w:\n    command: ['php','artisan','queue:work','--timeout=300']"}, "note"),
        (
            {"compose.yaml": "services:\n  q: {build: ., command: php artisan queue:work --timeout=300, scale: 2}"},
            "warning",
        ),
        ({"compose.yaml": "services:\n  q: {build: ., command: php artisan queue:work --timeout=300}"}, "note"),
        ({"routes/console.php": "<?php Schedule::command('queue:work --timeout=300')->everyMinute();"}, "note"),
    ],
)
def test_other_ways_to_run_a_worker(found, files, severity):
    assert [each for each, _ in found(files)] == [severity]


def test_the_variable_is_the_line_to_edit(found):
    assert found(LONG | TWO, "DB_QUEUE_RETRY_AFTER=120") == [("warning", "DB_QUEUE_RETRY_AFTER=120")]
    assert found(LONG, "DB_QUEUE_RETRY_AFTER=601") == []
    assert found(LONG, "QUEUE_CONNECTION=sync") == []


@pytest.mark.parametrize(
    ("body", "is_reported"),
    [
        ("public int $timeout = 10 * 60;", True),
        ("const LIMIT = 600; public $timeout = self::LIMIT;", True),
        ("public $timeout = 0;", True),
        ("public $timeout = 30;", False),
        ("protected $timeout = 600;", False),
        ("function __construct($id) { $this->timeout = 600; }", True),
        ("function handle() { $this->timeout = 600; }", False),
        ("function __construct() { $this->timeout = config('export.timeout'); }", False),
        ("public $timeout = 600; function __construct() { $this->onQueue('a')->onConnection('slow'); }", False),
        ("public $timeout = 600; function __construct() { $this->connection = config('export.connection'); }", False),
        ("public $timeout = 700; function __construct() { $this->connection = 'slow'; }", True),
    ],
)
def test_jobs(found, body, is_reported):
    assert len(found(job(body))) == is_reported


@pytest.mark.parametrize(
    ("dispatch", "is_reported"),
    [
        ("Export::dispatch()->onQueue('slow');", True),
        ("Export::dispatch()->delay(5)->onConnection('slow');", False),
        ("dispatch(new Export)->onConnection($name);", False),
        ("$job = new Export; dispatch($job->onConnection('slow'));", False),
        ("Bus::batch([new Export])->onConnection('slow')->dispatch();", False),
        ("Schedule::job(new Export, 'default', 'slow');", False),
        ("Schedule::job(new Export, 'default');", True),
        ("Queue::connection('slow')->push(new Export);", False),
        ("Export::dispatchSync();", False),
        ("Export::dispatchSync(); Export::dispatch();", True),
        ("Export::dispatch(); Other::dispatch()->onConnection('slow');", True),
        ("Export::dispatch(); // ->onConnection('slow')", True),
    ],
)
def test_where_a_job_is_sent(found, dispatch, is_reported):
    sender = php_class("Jobs/Sender", f"class Sender {{ function send($name) {{ {dispatch}\n }} }}")

    assert len(found(LONG | sender)) == is_reported


def test_a_timeout_from_a_parent_or_a_trait(found):
    parent = php_class("Jobs/Base", "abstract class Base implements ShouldQueue { public $timeout = 600; }")
    trait = php_class("Jobs/Slow", "trait Slow { public $timeout = 700; }")

    assert found(parent | trait) == []
    assert found(TWO | parent | php_class("Jobs/A", "class A extends Base {}")) == [("warning", "$timeout = 600")]
    assert found(parent | php_class("Jobs/A", "class A extends Base { public $connection = 'slow'; }")) == []
    assert found(TWO | trait | job("use Slow;") | SENDS) == [("warning", "$timeout = 700")]
    assert found(php_class("Jobs/A", "class A { public $timeout = 600; }")) == []


def test_attributes_from_13(found):
    assert found(TWO | job("", "#[Timeout(600)]"), laravel="13.26.1") == [("warning", "Timeout(600)")]
    assert found(job("", "#[Timeout(600), Connection('slow')]"), laravel="13.26.1") == []
    assert found(job("", "#[Timeout(600)]")) == []


@pytest.mark.parametrize(
    ("production", "expected"),
    [
        ("['maxProcesses' => 5]", [("warning", "'timeout' => 300")]),
        ("['maxProcesses' => 5, 'timeout' => 80]", []),
        ("['maxProcesses' => 5, 'connection' => 'slow']", []),
        ("['maxProcesses' => 0]", []),
        ("[]", [("note", "'timeout' => 300")]),
    ],
)
def test_horizon(found, production, expected):
    assert found(horizon("['connection' => 'redis', 'queue' => ['default'], 'timeout' => 300]", production)) == expected


def test_the_config_of_a_horizon_that_is_gone_is_idle(found):
    config = horizon("['connection' => 'redis', 'timeout' => 300]")["config/horizon.php"]

    assert found({"config/horizon.php": config}) == []


def test_an_example_is_judged_only_where_nothing_is_deployed(audit):
    example = {"APP_ENV": "local", "QUEUE_CONNECTION": "database"}

    assert len(audit(env=example, files=LONG).of(RULE)) == 1
    assert audit(env=example, files=LONG | {".env.production": "QUEUE_CONNECTION=sqs"}).of(RULE) == []


def test_on_real_laravel_a_running_job_starts_again_until_retry_after_is_raised(audit, tmp_path):
    body = "public $timeout = 300; public $tries = 3;"
    body += "function handle() { echo 'ran '; $this->attempts() > 1 || work(299); }"
    app = queue_app(tmp_path, job(body))
    code = r"App\Jobs\Export::dispatch(); work(0);"
    [finding] = audit(app.root).of(RULE)

    assert finding.advice.startswith("Set RETRY above 300")
    assert run_queue(app, code) == ["ran", "ran"]

    app = queue_app(tmp_path, job(body), dotenv={"RETRY": 301})

    assert run_queue(app, code) == ["ran"]
    assert audit(app.root).of(RULE) == []


@pytest.mark.parametrize(
    "body",
    [
        "public int /* in seconds; an export can take ten minutes */ $timeout = 600;",
        "public $timeout = 600; // HasMiddleware\n",
    ],
)
def test_a_comment_does_not_hide_a_timeout(found, body):
    assert found(job(body)) == found(LONG) != []


def test_a_job_that_nothing_dispatches_is_a_note(found):
    unused = php_class("Jobs/Trial", "class Trial implements ShouldQueue { public $timeout = 700; }") | SENDS | TWO

    assert found(unused | job("")) == [("note", "$timeout = 700")]
    assert found(unused | LONG) == [("warning", "$timeout = 600")]


def locked(lock, tries=3):
    return job(f"public $timeout = 600, $tries = {tries}; function middleware() {{ return [{lock}]; }}")


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        pytest.param(LONG, "note", id="no-worker"),
        pytest.param(LONG | TWO, "warning", id="two-workers"),
        pytest.param(locked("new WithoutOverlapping(1)") | TWO, "note", id="lock"),
        pytest.param(locked("(new WithoutOverlapping(1))->expireAfter(600)") | TWO, "note", id="long-lock"),
        pytest.param(locked("new WithoutOverlapping(1, 0, 30)") | TWO, "warning", id="short-lock"),
        pytest.param(locked("new WithoutOverlapping(1)", tries=1) | TWO, "warning", id="fails-before-its-lock"),
        pytest.param(locked("(new WithoutOverlapping(1))->expireAfter(30)"), "warning", id="a-lock-implies-workers"),
    ],
)
def test_an_overlap_takes_a_second_worker_and_no_lock(found, files, severity):
    assert found(files) == [(severity, "$timeout = 600")]


@pytest.mark.parametrize(("start", "severity"), [("", "note"), ("php artisan horizon", "warning")])
def test_horizon_is_no_second_worker_if_only_a_plain_one_is_started(found, start, severity):
    supervisor = horizon("['connection' => 'database', 'maxProcesses' => 9]")
    files = LONG | supervisor | workers("queue:work", processes=1) | {"start.sh": start}

    assert found(files) == [(severity, "$timeout = 600")]


@pytest.mark.parametrize(("seconds", "severity"), [(1799, "warning"), (1800, "note")])
def test_half_an_hour_is_ample(found, seconds, severity):
    variable = f"DB_QUEUE_RETRY_AFTER={seconds}"

    assert found(job("public $timeout = 5000;") | TWO, variable) == [(severity, variable)]
