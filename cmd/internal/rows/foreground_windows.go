package rows

import "os"

func inForeground(*os.File) bool { return true }
