import pytest
from hypothesis import given
from hypothesis import strategies as st

from twowire.index.results.columns import describe_column


@pytest.mark.parametrize(
    "kind, rising",
    [
        ("number", ["(50.00)", "-3", "£9.5", "$ 90.50", "1,200.00", "USD 15,000", "1,00,000.00"]),
        ("number", ["-0,50 €", "9,5", "1.200,00 €", "15 000,10", "1.000.000"]),
        ("number", ["9.75", "12,50", "950.00", "1,200", "1,200.50"]),
        ("number", ["45 s", "120 s", "1'000 s"]),
        ("date", ["13/12/2024", "02/01/2025 09:00", "02/01/2025 14:30", "01/02/2025"]),
        ("date", ["12/13/2024", "01/02/2025", "02/01/2025"]),
        ("date", ["13.12.2024", "02.01.2025", "01.02.2025"]),
        ("date", ["9 Dec 2024", "2025-01-02", "1 Feb 2025"]),
    ],
)
def test_amounts_and_dates_as_people_write_them(kind, rising):
    column = describe_column("", {*rising, "", "n/a"}, None)
    assert column.kind == kind and sorted(column.keys, key=column.keys.get) == rising


@pytest.mark.parametrize("cells", [["AC12", "AC7", "AC100"], ["May", "June", "April"], ["1:05", "12:30", "0:59"], [""]])
def test_anything_else_is_text(cells):
    assert describe_column("", cells, None).kind == "text"


@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=9), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_is_read_as_it_was_written(cents, marks):
    cells = {f"{each / 100:,.2f}".translate(str.maketrans(",.", marks)): each / 100 for each in cents}
    assert describe_column("", cells, None).keys == cells
