from portal.campaigns.materials import gold_warnings
from tasks.reading.files import File


def test_letters_that_the_tokenizer_drops_are_a_warning_of_the_task(world):
    gold = File("gold.csv", "id,reference\na,Viele Grüße aus der schönen Stadt\n".encode())
    (warning,) = gold_warnings(world.add_task("texts", "generation", [gold]))
    assert "tokenizer" in warning.message
    assert gold_warnings(world.task) == []
