"""Profiles, limits on sites and dates, and languages."""

import json
from datetime import date

import pytest

from tests.fakes.researcher import brief, task_of
from tests.research.web import HEIGHT, PAGES, TOPIC, html
from tools.conversation.intent import research_request
from tools.search.profiles import by_its_words, load_profiles
from utils.errors import ConfigError, UsageError


@pytest.mark.parametrize(
    ("question", "profile"),
    [
        ("Is early appendectomy safer for children?", "medical"),
        ("What does the GDPR require of a small shop?", "regulatory"),
        ("Competitors and pricing of note-taking apps", "competitive"),
        ("What does the literature say on sparse attention?", "academic"),
        ("How does Git store a commit?", "general"),
    ],
)
def test_a_questions_words_choose_a_profile(home, question, profile):
    assert by_its_words(load_profiles(home), question).name == profile


def test_the_model_chooses_where_there_is_one(run, web, model):
    log = run(ollama=model(Brief=brief(TOPIC, field="regulatory")), depth=1)
    assert (log.settings["profile"], log.settings["profile_chosen_by"]) == (
        "regulatory",
        "the model",
    )


def test_without_a_model_a_profile_says_what_to_cover(run, web):
    log = run(profile="regulatory", depth=1)
    assert "Orrin fish lift penalties" in web.queries or "Orrin fish lift scope" in web.queries
    assert "in no cited passage: scope, requirements, deadlines, penalties" in log.report


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_profiles_can_be_changed_and_added(run, web, home, encoding):
    text = '[medical]\ncovers = []\n[rivers]\ncues = ["fish*"]\ntrusted_sites = ["127.0.0.2"]\n'
    (home / "profiles.toml").write_text(text, encoding, newline="\r\n")
    medical = load_profiles(home)["medical"]
    assert (medical.covers, medical.sources["pubmed"]) == ((), 1)
    log = run(depth=1)
    assert log.settings["profile"] == "rivers"
    assert [source.url.endswith("/overview") for source in log.sources if source.trusted] == [True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[medical]\nsources = {pubmd = 1}", "medical.sources has 'pubmd'"),
        ("[medical]\nsources = {web = 7}", "medical.sources.web should be less than or equal to 1"),
        ("[medical]\ncover = []", "The nearest is covers"),
        ("[medical]\ncues = 'x'", "medical.cues should be a list"),
        ("[medical", "Cannot read .*profiles.toml: Expected"),
        ("format_version = 2", "has format 2"),
    ],
)
def test_a_wrong_profile_is_named(home, text, message):
    (home / "profiles.toml").write_text(text)
    with pytest.raises(ConfigError, match=message):
        load_profiles(home)


def test_an_unknown_profile_is_bad_usage(run):
    with pytest.raises(UsageError, match=r"no profile 'legal'.*regulatory"):
        run(profile="legal")


def test_sites_are_kept_to_or_left_out(run, web):
    def hosts(**limits):
        return {source.url.split(":")[1] for source in run(depth=1, **limits).sources}

    assert hosts(sites=["127.0.0.3"]) == {"//127.0.0.3"}
    assert hosts(exclude_sites="127.0.0.3,127.0.0.4") == {"//127.0.0.2", "//127.0.0.5"}


def test_a_page_that_turns_out_too_old_is_set_aside(run, web):
    dated = '<meta property="article:published_time" content="2004-05-01">'
    url = web.add("/old", PAGES["/overview"], html(PAGES["/overview"], dated))
    log = run(depth=1, since="2020-06")
    assert f"<{url}>): Set aside, because its site or date" in log.report


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--site a.org --site b.org/docs", {"sites": ["a.org", "b.org/docs"]}),
        ("site:a.org -site:b.org", {"sites": ["a.org"], "exclude_sites": ["b.org"]}),
        ("--exclude-site b.org.", {"exclude_sites": ["b.org"]}),
        ("with since=2021-03", {"since": date(2021, 3, 1)}),
        ("published since 2021", {"since": date(2021, 1, 1)}),
        ("--language German", {"language": "de"}),
        ("focusing on academic sources", {"profile": "academic"}),
    ],
)
def test_limits_can_be_typed_in_chat(words, expected):
    args = research_request(f'Deep research "tidal power" {words}')
    assert args.topic == "tidal power"
    assert {name: getattr(args, name) for name in expected} == expected


@pytest.mark.parametrize("topic", ["inflation since 2020", "the site of Troy", "verbs in German"])
def test_a_topic_keeps_words_that_only_look_like_limits(topic):
    assert research_request(f"Research {topic}").topic == topic


@pytest.mark.parametrize("words", ["since=soon", "since=2999", "language=Elvish", "site=a..b"])
def test_a_wrong_limit_is_named(words):
    with pytest.raises(UsageError, match=f"^{words.partition('=')[0]}"):
        research_request(f"Research tides {words}")


def test_a_report_is_checked_first_and_translated_after(run, web, model):
    def translator(body):
        lines = json.loads(task_of(body).partition("\n")[2])["lines"]
        return {"lines": [f"Übersetzt: {line.replace('42', '24')}" for line in lines]}

    log = run(ollama=model(Translation=translator), language="German", depth=1)
    assert "## Zusammenfassung" in log.report
    changed = [claim for claim in log.claims if claim.original]
    assert changed
    assert all(c.text == f"Übersetzt: {c.original}" and not c.quoted for c in changed)
    assert f"“{HEIGHT}”" in log.report
    assert "changed a figure" in log.report


def test_without_a_model_the_report_says_that_it_is_not_translated(run, web):
    assert "Translating into French takes a model" in run(language="fr", depth=1).report


def test_a_question_in_another_language_is_also_searched_in_english(run, web, model):
    ollama = model(Brief=brief("How does the Orrin fish lift work?"))
    log = run("Wie funktioniert der Aufzug für Lachse?", ollama=ollama, depth=1)
    assert "How does the Orrin fish lift work?" in web.queries
    assert any("Lachse" in query for query in web.queries)
    assert (log.status, log.settings["language"]) == ("complete", "de")
