# n_0: the number 0
# m_log: calls log with the next 1 of the indexes
# s_done: the string "done"
# keep_2: gives the index, and keeps it in slot 2 of the frame
# keep_3: gives the index, and keeps it in slot 3 of the frame
# minus_one: gives the index - 1
# plus: gives the first index + the second
# n_2: the number 2
(undefined, n_0, to_numeric, one, yield_then_5, console, m_log, s_done, threw, throw, spend_6, spend_12, keep_2, spend_6_2, spend_16, keep_3, minus_one, before_4, before_1, before_2, before_5, before_6, f_count, await_then_1, plus, f_sum, array, call_1, n_2, spread, apply, block, ending,) = constants
def main(_):
    # 1: function* count(n) {
    def count_def(frame, sent, _s0, _s1, _s2, _s3):
        while 1:
            if before_4:
                if before_1:
                    # 2: try {
                    frame.handler = 2
                    if spend_6_2: pass
                    # 3: while (n > 0) yield n--;
                    if not frame[1] > n_0:
                        frame.state = 4
                        continue
                    if spend_16: pass
                    _s3 = keep_3[to_numeric[frame[1]]]
                    frame[1] = minus_one[_s3]
                    return yield_then_5[_s3]
                elif before_2:
                    if spend_12: pass
                    # 2: try {
                    frame.handler = 0
                    # 5: console.log("done");
                    console[m_log][s_done]
                    # 2: try {
                    if threw[_s2]:
                        throw[_s2]
                    elif _s2 != 0:
                        if spend_6: pass
                        return _s2
                    # 1: function* count(n) {
                    return undefined
                else:
                    # 2: try {
                    _s2 = keep_2[sent]
                    frame.state = 1
                    continue
            elif before_5:
                _s2 = keep_2[0]
                frame.state = 1
                continue
            elif before_6:
                if spend_6_2: pass
                # 3: while (n > 0) yield n--;
                if not frame[1] > n_0:
                    frame.state = 4
                    continue
                if spend_16: pass
                _s3 = keep_3[to_numeric[frame[1]]]
                frame[1] = minus_one[_s3]
                return yield_then_5[_s3]
            else:
                _s2 = keep_2[sent]
                frame.state = 1
                continue
    # 1: function* count(n) {
    count = f_count[count_def]
    # 8: const sum = async (a, b) => a + (await b);
    def sum_def(frame, sent, _s0, _s1, _s2):
        if before_1:
            return await_then_1[_s2]
        else:
            return plus[_s1][sent]
    sum = f_sum[sum_def]
    # 9: await sum(...count(2));
    return ending[block[apply(sum, undefined, spread(array(), count[call_1](undefined, n_2)))]]
