"""The reviewer's page: which rows it shows and in what order, and its markup and scripts."""
