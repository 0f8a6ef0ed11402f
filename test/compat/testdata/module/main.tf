# Its id is random, so it stays the same only while the state is kept.
variable "text" { type = string }

resource "terraform_data" "note" {
  input = var.text
}

output "id" { value = terraform_data.note.id }
output "text" { value = terraform_data.note.output }
