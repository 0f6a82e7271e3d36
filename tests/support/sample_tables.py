"""Tables as other programs write them."""

import csv
import io

import openpyxl
import pyarrow.parquet as pq


def delimited(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def parquet(table):
    pq.write_table(table, data := io.BytesIO())
    return data.getvalue()
