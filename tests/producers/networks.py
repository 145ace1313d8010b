"""The small PyTorch models that the fixtures are made from. Each shows one thing."""

import torch
from functorch.experimental import control_flow
from torch import nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(4, 4, 3, padding=1)
        self.relu = nn.ReLU()

    def forward(self, x):
        return self.relu(self.conv(x)) + x


class Classifier(nn.Module):
    """Its flattening is a view, for which ExecuTorch emits no instruction."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(3, 4, 3, stride=2, padding=1)
        self.block = Block()
        self.pool = nn.MaxPool2d(2)
        self.head = nn.Linear(16, 5)

    def forward(self, x):
        x = self.pool(self.block(self.stem(x)))
        return self.head(x.flatten(1))


class Lists(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(6)

    def forward(self, x, rows):
        a, b, c = self.norm(x).split([1, 2, 3], dim=1)
        values, places = torch.cat([c, a, b, a], dim=1).topk(2)
        return values[:, rows], places


class Counter(nn.Module):
    """Changes a buffer that starts with a value, and one that does not."""

    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.arange(6.0).reshape(2, 3))
        self.register_buffer("cache", torch.zeros(2, 3))

    def forward(self, x):
        before = self.cache.view(6).sin()
        self.total.add_(x)
        self.cache.copy_(x * 2)
        return self.total.view(6) * before


class Choice(nn.Module):
    def forward(self, x, y):
        def outer(x, y):
            inner = torch.cond(y.sum() > 1, lambda v: v.exp(), lambda v: v.neg(), (x * y,))
            return inner, y.tanh()

        a, b = torch.cond(x.sum() > 0, outer, lambda x, y: (x.cos(), x - y), (x, y))
        return a / b


class Rows(nn.Module):
    def forward(self, xs, y):
        return control_flow.map(lambda x, y: (x + y).sin(), xs, y.exp()).relu()


class Running(nn.Module):
    def forward(self, xs):
        from torch._higher_order_ops.scan import scan  # torch 2.3 has none.

        start = xs.cos().sum(0).neg().abs()
        last, steps = scan(lambda total, x: ((total + x).tanh(), total * x), start, xs)
        return last.exp(), steps.sin()


class Reshaper(nn.Module):
    def forward(self, x):
        flat = x.reshape(x.shape[0] * 2, 2)
        longer = torch.cat([flat, flat[:1]])
        return longer.masked_fill(longer > 0, -torch.inf)


class Interrupted(nn.Module):
    """No accelerator takes the running sum, so it parts two delegate calls."""

    def __init__(self):
        super().__init__()
        self.first = nn.Linear(8, 8)
        self.second = nn.Linear(8, 4)

    def forward(self, x):
        hidden = self.first(x).relu()
        return self.second(torch.cumsum(hidden, 1) + hidden).sigmoid()


class Views(nn.Module):
    """With only the sums and products delegated, views are the last operands of calls."""

    def forward(self, x, y):
        s = y.sin()
        total = x.cos() + s.view(2, 3)
        product = total * total
        return total.tanh() + (product.exp().view(3, 2) + s.view(3, 2)).view(2, 3).erf()


class Weights(nn.Module):
    """Weights that are tied, transposed, part of another's storage, or of unusual types."""

    def __init__(self):
        super().__init__()
        table = torch.arange(48.0).reshape(6, 8)
        self.table = nn.Parameter(table)
        self.tied = self.table
        self.turned = nn.Parameter(torch.arange(48.0).reshape(8, 6).t())
        self.register_buffer("tail", table[2:, 4:])
        self.register_buffer("halves", torch.tensor([0.5, -2.0], dtype=torch.bfloat16))
        self.mask = torch.tensor([True, False])

    def forward(self, x):
        total = x * self.table + self.tied * self.turned
        return total.sum() + self.tail.sum(), self.halves * self.mask


def example(name):
    """A model and its inputs, the same on every call."""
    torch.manual_seed(0)
    random = torch.randn
    model, *inputs = {
        "classifier": (Classifier, random(1, 3, 8, 8)),
        "lists": (Lists, random(2, 6), torch.tensor([1, 0])),
        "counter": (Counter, random(2, 3)),
        "choice": (Choice, random(3), random(3)),
        "rows": (Rows, random(4, 3), random(3)),
        "running": (Running, random(4, 3)),
        "reshaper": (Reshaper, random(3, 4)),
        "interrupted": (Interrupted, random(2, 8)),
        "views": (Views, random(2, 3), random(6)),
        "weights": (Weights, random(6, 8)),
    }[name]
    return model().eval(), tuple(inputs)
