import pytest

from dtscore.errors import InputError
from dtscore.studies.buczak import vocabulary


def test_an_example_that_the_space_cannot_read_names_the_example_s_parameters(tiny_space):
    vocabulary.check_example(tiny_space, "brick")
    with pytest.raises(InputError, match=r"'Ziegel'.*example_prompt.*example_response"):
        vocabulary.check_example(tiny_space, "Ziegel")
