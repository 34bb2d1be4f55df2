"""IPython copies this module's names into the notebook, so it defines none of its own."""

import utils.resume

if __name__ == "__main__":
    utils.resume.main()
