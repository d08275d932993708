"""GiftGenius: find a gift that suits a person, a budget and a region."""
