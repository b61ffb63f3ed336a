"""What every room uses: access, forms, storage, limits, the job table and e-mail."""
