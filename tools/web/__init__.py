"""The board in the browser. The page holds no chess: it sends what was done, and shows the HTML that comes back."""
