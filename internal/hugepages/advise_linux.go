package hugepages

import "golang.org/x/sys/unix"

func advise(bytes int) {
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // a kernel may have none
}
