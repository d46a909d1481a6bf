// The last round is over long before the remainder that a further round would need, and the next call comes at once.
void calls(unsigned a[4], unsigned v) {
  for (int i = 0; i < 4; i++) {
    a[i] += v;
    v = 1000000007 % (v | 1);
  }
}

int main(void) {
  unsigned a[4] = {0};
  for (int call = 0; call < 3; call++)
    calls(a, 12345 + call);
}
