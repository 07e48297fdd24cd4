from pathlib import Path

from formalrun_keyphrases import Keyphrases

from tasks.testing import check_contract

HERE = Path(__file__).parent


def test_the_type_keeps_the_contract():
    check_contract(Keyphrases(), [HERE / "gold.txt"], [HERE / "run.txt"], secrets=["sourdough"])
