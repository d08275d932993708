def total_of(db, supplier):
    row = db.execute("SELECT total FROM quotes WHERE supplier = ?", [supplier]).fetchone()
    return row[0] if row else None
